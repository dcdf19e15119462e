package shop

// Pay pays.
func Pay() {}

func charge() {}

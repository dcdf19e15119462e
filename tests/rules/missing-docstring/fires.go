package shop

func Pay() {}

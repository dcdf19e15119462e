package shop

func read_all() {}

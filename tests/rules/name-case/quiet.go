package shop

func ServeURL() {}

func readAll() {}

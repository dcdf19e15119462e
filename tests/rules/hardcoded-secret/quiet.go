package shop

var secret = os.Getenv("SECRET")

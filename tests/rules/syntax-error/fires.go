package shop

func total() {
	add(1
}

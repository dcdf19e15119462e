package shop

func total() {
	// Other methods
	add(1)
	// Wait for the rest of the lines...
	add(2)
}

package shop

func total() {
<<<<<<< HEAD
	add(1)
=======
	add(2)
>>>>>>> main
}

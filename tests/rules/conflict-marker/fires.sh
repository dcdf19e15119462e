<<<<<<< HEAD
rate=2
=======
rate=3
>>>>>>> main

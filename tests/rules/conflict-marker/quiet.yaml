# <<<<<<< HEAD, and >>>>>>> main
rate: 2

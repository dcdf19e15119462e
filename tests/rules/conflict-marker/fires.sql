<<<<<<< HEAD
SELECT 2;
=======
SELECT 3;
>>>>>>> main

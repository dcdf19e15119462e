-- <<<<<<< HEAD, and >>>>>>> main
SELECT 2;

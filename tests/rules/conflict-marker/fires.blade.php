<<<<<<< HEAD
<p>{{ $rate }}</p>
=======
<p>{{ $tax }}</p>
>>>>>>> main

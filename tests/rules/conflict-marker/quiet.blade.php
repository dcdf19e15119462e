{{-- <<<<<<< HEAD, and >>>>>>> main --}}
<p>{{ $rate }}</p>

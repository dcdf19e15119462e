{{-- On applique la remise avant la taxe. --}}
<p>{{ $rate }}</p>

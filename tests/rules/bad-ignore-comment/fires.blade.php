{{-- codeanalyze: ignore(review) --}}
<p>{{ $rate }}</p>

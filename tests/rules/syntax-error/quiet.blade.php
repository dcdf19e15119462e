<?xml version="1.0"?>
@section('title', 'Shop')
@section('body')
  @php($n = 1)
  {{-- @if ($old) --}}
  @verbatim @if (raw) @endverbatim
  @@if (escaped) {{ '@endif' }} help@if.example
  <style>@media (width > 1px) { b { color: red } }</style>
  <img @error="hide()">
  @role('admin') a @else b @endrole
  @forelse ($rows as $row) a @empty b @endforelse
  @auth a @endif
  @subscriber
    a
  @endif
@stop

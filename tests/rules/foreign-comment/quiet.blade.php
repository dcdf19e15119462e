{{-- The discount comes before the tax. --}}

@verbatim {{-- On applique la remise avant la taxe. --}} @endverbatim

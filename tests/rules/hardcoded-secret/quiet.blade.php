<x-map api-key="{{ $Key2Use }}" :secret="$user->Pin4Code" />

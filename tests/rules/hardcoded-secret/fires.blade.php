<script>connect({ apiKey: 'k9Xw2LqT7vRb4ZpM' })</script>
<?php $password = 'k9Xw2LqT7vRb4ZpM'; ?>

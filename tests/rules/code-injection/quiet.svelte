<script>
  const result = JSON.parse(location.hash.slice(1));
</script>

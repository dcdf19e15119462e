<script>
  const result = eval(decodeURIComponent(location.hash.slice(1)));
</script>

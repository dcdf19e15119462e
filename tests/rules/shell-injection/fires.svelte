<script>
  function archive(folder) {
    execSync(`tar cf backup.tar ${folder}`);
  }
</script>

<p>Cart</p>

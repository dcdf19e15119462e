<script>
  async function isKnown(user) {
    return lookUp(user);
  }

  async function greet(user) {
    if (isKnown(user)) {
      isKnown(user.friend);
      wave();
    }
  }
</script>

<p>Cart</p>

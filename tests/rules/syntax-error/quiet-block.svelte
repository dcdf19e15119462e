<script>
  const help = "{#each rows}";
</script>

<!-- {#if old} -->
<div {@attach tip} title="<!--">
  {#each rows, index}<i>{index}</i>{:else}It's empty{/each}
  <code>{"{#if ready}"} {`{/if} ${help}`} {help.replace(/['{]/, "")}</code>
</div>

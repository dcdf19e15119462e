{#each rows as row}
  {#if row.paid}
    <b>paid</b>
{/each}

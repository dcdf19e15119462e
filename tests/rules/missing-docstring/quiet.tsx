/** Pays. */
export function pay() {
  charge();
}

function charge() {}

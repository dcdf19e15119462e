export function pay() {
  charge();
}

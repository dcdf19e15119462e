public class Cart {
    public void pay() { charge(); }
}

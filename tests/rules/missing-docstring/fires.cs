public class Cart {
    public void Pay() { Charge(); }
}

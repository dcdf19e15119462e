/** A cart. */
public class Cart {
    @Override
    public void pay() { charge(); }
}

/// <summary>A cart.</summary>
public class Cart {
    void Pay() { Charge(); }
}

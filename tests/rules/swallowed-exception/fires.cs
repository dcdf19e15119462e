class Shop {
    void Send() {
        try {
            mailer.Send(invoice);
        } catch (System.Exception) {
        }
    }
}

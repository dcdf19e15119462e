class Shop {
    void Send() {
        try {
            mailer.Send(invoice);
        } catch (Exception e) when (IsTransient(e)) {
        }
    }
}

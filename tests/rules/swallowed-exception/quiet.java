class Shop {
    void send() {
        try {
            mailer.send(invoice);
        } catch (IOException e) {
        }
    }
}

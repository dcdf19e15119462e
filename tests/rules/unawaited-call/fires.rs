async fn save() {}

async fn greet() {
    save();
}

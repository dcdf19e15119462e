async fn save() {}

async fn greet() {
    save().await;
    spawn(save());
}

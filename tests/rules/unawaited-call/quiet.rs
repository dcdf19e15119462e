async fn save() {}

async fn greet() {
    save().await;
    spawn(save());
}

#[tokio::main]
async fn serve() {
    listen().await;
}

fn main() {
    serve();
}

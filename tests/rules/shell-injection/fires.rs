fn list(folder: &str) {
    Command::new("sh").arg("-c").arg(format!("ls {folder}")).status();
    Command::new("sh").args(["-c", &format!("ls {}", folder)]).status();
}

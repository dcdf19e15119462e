const PASSWORD: &str = "k8Zq3vLw";

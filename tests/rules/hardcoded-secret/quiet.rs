const PASSWORD_LABEL: &str = "Your password";

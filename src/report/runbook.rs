pub fn render(_: &super::RunReport) -> anyhow::Result<String> {
    Ok(String::new())
}

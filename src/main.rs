fn main() -> std::process::ExitCode {
    ocp_fix::main()
}

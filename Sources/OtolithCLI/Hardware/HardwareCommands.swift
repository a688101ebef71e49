extension Command {
    static let hardware: [Command] = []
}

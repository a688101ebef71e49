// swift-tools-version: 6.0
import PackageDescription

let package = Package(
    name: "Otolith",
    targets: [
        .target(name: "OtolithCore"),
        .target(name: "OtolithShims"),
        .target(name: "OtolithSystem", dependencies: ["OtolithCore", "OtolithShims"]),
    ]
)

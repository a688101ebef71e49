// swift-tools-version: 6.0
import PackageDescription

let package = Package(
    name: "StreamCost",
    dependencies: [.package(name: "Otolith", path: "../../..")],
    targets: [
        .executableTarget(
            name: "stream-cost",
            dependencies: [.product(name: "OtolithStreams", package: "Otolith")], path: "Sources")
    ]
)

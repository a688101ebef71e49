// Reads lines of t,ax,ay,az,gx,gy,gz, and prints the last roll and pitch.
import Otolith

var fusion = Fusion()
while let line = readLine() {
    let n = line.split(separator: ",").compactMap { Double($0) }
    guard n.count == 7, let time = Int64(exactly: (n[0] * 1e9).rounded()) else { continue }
    let (accel, gyro) = (Vector3(n[1], n[2], n[3]), Vector3(n[4], n[5], n[6]))
    fusion.update(Sample(time: time, accel: accel, gyro: gyro))
}
let angles = fusion.deviceMotion.attitude.eulerAngles
let (roll, pitch) = (Int(angles.roll.rounded()), Int(angles.pitch.rounded()))
print("roll \(roll), pitch \(pitch), error \((fusion.deviceMotion.tiltError * 10).rounded() / 10)")

"""One motion, as sketches and tools print it for people to read."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from imu_simulator import G
from test_logs_shapes import ACCEL, GYRO, MAG, RATE, T, assert_is_the_motion, folder_of, lines, read

HEADED = (
    "\nAccelerometer:\n X = #\n Y = #\n Z = #\n\nGyroscope:\n X = #\n Y = #\n Z = #\n"
    "\nThermometer:\n Degrees C = 25.1"
)
BY_AXIS = "Accel X: {}\nAccel Y: {}\nAccel Z: {}\nGyro X: {}\nGyro Y: {}\nGyro Z: {}"
# Each with the factors of its accelerometer and its gyroscope.
PRINTS = {
    "Acceleration X: #, Y: #, Z: # m/s^2\nRotation X: #, Y: #, Z: # rad/s\nTemp: 24 degC\n": (1, 1),
    "\t\tAccel X: # \tY: # \tZ: # m/s^2 \n\t\tGyro X: # \tY: # \tZ: # radians/s \n": (1, 1),
    "acceleration: XYZ values - X: %   Y: %   Z: %\ngyroscope: XYZ values - X: #   Y: #   Z: #": (
        4096 / G,
        57.3,
    ),
    "Scaled. Acc (mg) [ #, #, # ], Gyr (DPS) [ #, #, # ], Tmp (C) [ 00025.1 ]": (1000 / G, 57.3),
    "aX = % | aY = % | aZ = % | tmp = 25.3 | gX = # | gY = # | gZ = #": (16384 / G, 57.3),
    "Acceleration: X:#, Y: #, Z: # m/s^2\nGyro X:#, Y: #, Z: # rad/s\n": (1, 1),
    "Acceleration (m/s^2): (#,#,#)\nGyroscope (rad/sec): (#,#,#)": (1, 1),
    "MPU6050 accel X=#g Y=#g Z=#g gyro X=#dps Y=#dps Z=#dps": (1 / G, 57.3),
    "a/g:\t%\t%\t%\t#\t#\t#": (16384 / G, 57.3),
    "A%,%,%\nG#,#,#": (16384 / G, 57.3),
    "IMU (Accel X, Y, Z, Rotation X, Y, Z): #, #, #, #, #, #": (1, 1),
    "I (310) imu: acce_x:#, acce_y:#, acce_z:#\nI (311) imu: gyro_x:#, gyro_y:#, gyro_z:#": (1, 1),
    HEADED: (1 / G, 57.3),
    HEADED.replace(" =", "1 ="): (1 / G, 57.3),
    "Acceleration in g (x,y,z):\n#  #  #\nGyroscope in degrees/s: \n#  #  #\n****": (1 / G, 57.3),
    ">ax:#\n>ay:#\n>az:#\n>gx:#\n>gy:#\n>gz:#": (1, 1),
    "accel_xout: %\naccel_yout: %\naccel_zout: %\nGyro\n#\n#\n#": (16384 / G, 57.3),
}


@pytest.mark.parametrize("is_stamped", [False, True])
@pytest.mark.parametrize("form", PRINTS, ids=range(len(PRINTS)))
def test_serial_prints(tmp_path, form, is_stamped):
    text = "6.1, Z: 2\nAdafruit MPU6050 test!\nAccelerometer range set to: +-8G\n"
    for t, accel, gyro in zip(T, ACCEL * PRINTS[form][0], GYRO * PRINTS[form][1], strict=True):
        stamp = f"12:00:{t:06.3f} -> " * is_stamped
        printed = form.replace("#", "{:.3f}").replace("%", "{:.0f}").format(*accel, *gyro)
        text += "".join(f"{stamp}{line}\r\n" for line in printed.split("\n"))
    (tmp_path / "serial.txt").write_text(text)
    assert_is_the_motion(read(tmp_path / "serial.txt", rate=None if is_stamped else RATE))


def test_a_gyroscope_that_is_not_used_gets_a_note(tmp_path):
    def log_of(form, gyro, **settings):
        text = lines("Accel X: {}, Y: {}, Z: {} m/s^2\n" + form, ACCEL.round(3), gyro.round(3))
        return read(folder_of(tmp_path, {"serial.txt": text}), rate=RATE, **settings)

    log = log_of("Gyro X: {}\nGyro Y: {}", GYRO)
    assert log.gyro is None and "x, y and z with every sample" in log.notes[-1]
    assert_is_the_motion(log_of("Gyro X: {}\nGyro Y: {}\nGyro Z: {}", GYRO))
    unsure = "Rotation X: {}, Y: {}, Z: {}"
    assert_is_the_motion(log_of(unsure, GYRO))
    log = log_of(unsure, 0 * GYRO + 0.01)
    assert log.gyro is None and "gyro_unit" in log.notes[-1]
    assert log_of(unsure, 0 * GYRO + 0.01, gyro_unit="rad/s").gyro[0, 0] == 0.01


def read_text(folder, text, **settings):
    return read(folder_of(folder, {"serial.txt": text}) / "serial.txt", **settings)


def test_two_angles_are_no_second_accelerometer(tmp_path):
    form = "TEMPERATURE: 25.1\nACCELERO  X: {}\tY: {}\tZ: {}\nGYRO      X: {}\tY: {}\tZ: {}\n"
    form += "ACC ANGLE X: 1.2\tY: 3.4\nANGLE     X: 1.0\tY: 2.0\tZ: 3.0\n==========\n"
    log = read_text(tmp_path, lines(form, ACCEL.round(3), GYRO.round(3)), rate=RATE)
    assert_is_the_motion(log)
    assert not any("more than one" in note for note in log.notes)


def test_a_time_on_a_line_of_its_own(tmp_path):
    form = "Time: {:.0f} ms\nAccel X: {}, Y: {}, Z: {}\nGyro X: {}, Y: {}, Z: {}\n"
    assert_is_the_motion(read_text(tmp_path, lines(form, T * 1000, ACCEL, GYRO)))


def test_what_ros2_topic_echo_prints(tmp_path):
    form = "header:\n  stamp:\n    sec: {:.0f}\n    nanosec: {:.0f}\n  frame_id: imu_link\n"
    for name in "angular_velocity", "linear_acceleration":
        form += name + ":\n  x: {}\n  y: {}\n  z: {}\n" + f"{name}_covariance:\n" + "- 0.0\n" * 9
    stamps = np.divmod((T * 1e9).round(), 1e9)
    log = read_text(tmp_path, lines(form + "---", stamps[0] + 1.7e9, stamps[1], GYRO, ACCEL))
    assert_is_the_motion(log)
    assert log.notes == ()


def test_a_title_above_the_axes(tmp_path):
    head = "Accelerometer sample rate = 50.00 Hz\n\nAcceleration in g's\nX\tY\tZ\n"
    log = read_text(tmp_path, lines("{:.4f}\t{:.4f}\t{:.4f}", ACCEL / G, header=head))
    assert_allclose(log.accel, ACCEL, atol=0.02)
    assert log.t[50] == 1


@pytest.mark.parametrize("often", [2, 10, 50])
def test_lines_that_come_only_sometimes(tmp_path, often):
    text = ""
    for row, (accel, gyro, mag) in enumerate(zip(ACCEL, GYRO, MAG, strict=True)):
        text += BY_AXIS.format(*accel, *gyro)
        text += "\nState: still\n" if row % often else "\nState: moving\n"
        text += "" if row % often else "Mag X: {}\nMag Y: {}\nMag Z: {}\n".format(*mag)
    log = read_text(tmp_path, text, rate=RATE)
    assert_is_the_motion(log)
    assert any("not read as a magnetometer" in note for note in log.notes)


@pytest.mark.parametrize("seed", range(5))
def test_a_lost_or_garbled_line_costs_its_sample_and_shifts_no_other(tmp_path, seed):
    form = "Time: {:.0f} ms" + HEADED.replace("#", "{:.4f}")
    printed = lines(form, T * 1000, ACCEL, GYRO).splitlines(keepends=True)
    size = len(printed) // len(T)
    random = np.random.default_rng(seed)
    hit = np.arange(3, len(T) - 3, 20)
    for row in hit:
        line = row * size + random.choice([n for n in range(size) if printed[n].strip()])
        printed[line] = random.choice(["", "\ufffd?k\n", printed[line].rstrip()[:2] + "q\n"])
    # The monitor began to listen, and stopped, in the middle of a sample.
    log = read_text(tmp_path, "".join(printed[4:-3]))
    rows = np.round((log.t + T[1] - T[0]) * RATE).astype(int)
    assert set(range(1, len(T) - 1)) - set(rows) <= set(hit)
    assert_allclose(log.accel, ACCEL[rows], atol=1e-3)
    assert_allclose(log.gyro, GYRO[rows], atol=1e-3)
    assert any("skipped" in note for note in log.notes)


def test_a_last_number_that_is_cut_short_is_not_read(tmp_path):
    text = lines(BY_AXIS.replace("{}", "{:.4f}"), ACCEL, GYRO)
    assert len(read_text(tmp_path, text[:-1], rate=RATE)) == len(T)
    assert len(read_text(tmp_path, text[:-3], rate=RATE)) == len(T) - 1

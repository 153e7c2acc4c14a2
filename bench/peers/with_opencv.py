"""OpenCV's own functions for the benchmark's jobs, on the host and into arrays made beforehand."""

import cv2
import numpy as np
from serve import Problem, Solver, serve


def harris(p: Problem) -> Solver:
    colour = np.dstack(p.inputs)
    grey, response = np.empty_like(p.inputs[0]), np.empty_like(p.inputs[0])

    def run() -> None:
        cv2.cvtColor(colour, cv2.COLOR_RGB2GRAY, grey)
        cv2.cornerHarris(grey, 3, 3, p.parameters["k"], response)

    return Solver(run, lambda: [response])


def corners(p: Problem) -> Solver:
    most, k = int(p.parameters["most"]), p.parameters["k"]

    def find() -> np.ndarray:
        return np.asarray(cv2.goodFeaturesToTrack(p.inputs[0], most, 0.01, 0, useHarrisDetector=True, k=k))

    return Solver(find, lambda: [np.resize(find(), (most, 2)).astype(np.int32)])


def blur(p: Problem) -> Solver:
    side, result = 2 * int(p.parameters["radius"]) + 1, np.empty_like(p.inputs[0])
    return Solver(lambda: cv2.blur(p.inputs[0], (side, side), result), lambda: [result])


def stereo(p: Problem) -> Solver:
    matcher = cv2.StereoBM.create(int(p.parameters["disparities"]), int(p.parameters["window"]))
    matcher.setTextureThreshold(0)
    matcher.setUniquenessRatio(0)
    sixteenths = np.empty(p.inputs[0].shape, np.int16)
    return Solver(
        lambda: matcher.compute(p.inputs[0], p.inputs[1], sixteenths),
        lambda: [np.where(sixteenths < 0, np.nan, np.round(sixteenths / 16)).astype(np.float32)],
    )


CASES = {"harris": harris, "corners": corners, "blur": blur, "stereo": stereo}

if __name__ == "__main__":
    serve(lambda p: CASES[p.case](p))

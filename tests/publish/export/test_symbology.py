from itertools import combinations

import numpy as np
import pytest
from matplotlib.colors import to_rgb

from fishway.publish.export.symbology import BELOW, CLOSED

# What each eye makes of linear RGB: Machado, Oliveira and Fernandes (2009), at full severity.
EYES = {
    "typical": np.eye(3),
    "protanopia": [
        [0.152286, 1.052583, -0.204868],
        [0.114503, 0.786281, 0.099216],
        [-0.003882, -0.048116, 1.051998],
    ],
    "deuteranopia": [
        [0.367322, 0.860646, -0.227968],
        [0.280085, 0.672501, 0.047413],
        [-0.011820, 0.042940, 0.968881],
    ],
    "tritanopia": [
        [1.255528, -0.076749, -0.178779],
        [-0.078411, 0.930809, 0.147602],
        [0.004733, 0.691367, 0.303900],
    ],
}
RGB_TO_XYZ = np.array([[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]])
PLAINLY_DIFFERENT = 20  # in CIELAB units, of which about 2 can just be told apart


def cielab(colour, eye):
    rgb = np.array(to_rgb(colour))
    seen = (eye @ np.where(rgb > 0.04045, ((rgb + 0.055) / 1.055) ** 2.4, rgb / 12.92)).clip(0, 1)
    x, y, z = np.cbrt(RGB_TO_XYZ @ seen / RGB_TO_XYZ.sum(axis=1))
    return np.array([116 * y - 16, 500 * (x - y), 200 * (y - z)])


def least_difference(colours, eye):
    return min(np.linalg.norm(cielab(a, eye) - cielab(b, eye)) for a, b in combinations(colours, 2))


@pytest.mark.parametrize("eye", EYES)
def test_the_colours_of_the_legend_stay_apart_for_every_eye(eye):
    assert least_difference([entry.colour for entry in (*BELOW, CLOSED)], EYES[eye]) > PLAINLY_DIFFERENT


def test_a_red_and_a_green_would_not():
    assert least_difference(["#d62728", "#2ca02c"], EYES["deuteranopia"]) < PLAINLY_DIFFERENT

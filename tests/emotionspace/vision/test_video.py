import io
import tracemalloc

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage

from emotionspace.vision.video import MOTION_WIDTH, harris, keyframes, motion_points, selection, stills
from emotionspace.vision.video.course import Course, entropy
from tests.samples import flat, write_clip

DOWN, RIGHT, OUT, UP, LEFT, IN = range(6)


def scene(seed):
    """Blotches with one histogram and one mean colour, whatever the seed."""
    noise = ndimage.gaussian_filter(np.random.default_rng(seed).normal(size=(64, 96, 3)), (2, 2, 0), mode="wrap")
    return np.clip(128 + 45 * noise / noise.std(), 0, 255)


def shifted(picture, right):
    return ndimage.shift(picture, (0, right, 0), order=1, mode="grid-wrap")


def pan(speed, frames, seed=0):
    """The picture moves right by `speed` pixels a frame."""
    picture = scene(seed)
    return [shifted(picture, speed * at) for at in range(frames)]


def blend(a, b, frames):
    return [a + part * (b - a) for part in np.linspace(0, 1, frames + 2)[1:-1]]


def speeds(points):
    """The mean in each of the six directions."""
    return (points[:, :-1] ** 2).reshape(len(points), harris.SPAN, -1).mean(axis=(0, 1))[:6]


@pytest.fixture
def clip(tmp_path):
    def write(frames, times=None):
        options = {"crf": "20", "preset": "veryfast", "bf": "0", "g": "12"}
        return io.BytesIO(write_clip(tmp_path / "clip.mp4", frames, times, options=options).read_bytes())

    return write


def test_each_shot_gets_a_keyframe_at_its_own_time_though_all_look_and_move_alike(clip):
    times = [*np.arange(0, 1, 0.04), *np.arange(1, 2, 0.2), *np.arange(2, 2.55, 0.05)]
    frames = [shifted(scene(int(time)), 8 * time) for time in times]
    assert keyframes(clip(frames, times)) == pytest.approx([0, 1, 2])


def test_a_jump_cut_is_a_cut(clip):
    assert keyframes(clip([scene(0)] * 8 + [shifted(scene(0), 4)] * 8)) == pytest.approx([0, 0.8])


def test_a_dissolve_gets_one_keyframe_when_it_is_over(clip):
    a, b = scene(0), scene(1)
    _, second = keyframes(clip([a] * 10 + blend(a, b, 12) + [b] * 10))
    assert 2.2 <= second <= 2.6


def test_black_frames_and_fades_are_passed_over(clip):
    a, b, black = scene(0), scene(1), np.zeros((64, 96, 3))
    frames = [black] * 5 + blend(black, a, 5) + [a] * 10 + blend(a, black, 10) + [black] * 25 + [b] * 5
    assert keyframes(clip(frames)) == pytest.approx([1.1, 5.5], abs=0.11)


def test_a_view_that_changes_too_slowly_for_a_dissolve_still_gets_new_keyframes(clip):
    dusk = scene(0) + np.array([60, -20, -60])
    assert len(keyframes(clip(blend(scene(0), dusk.clip(0, 255), 150)))) == 2


def test_a_change_of_motion_within_a_shot_gets_a_keyframe_and_steady_motion_does_not(clip):
    assert keyframes(clip(pan(1, 45))) == pytest.approx([0])
    frames = pan(1, 45)
    for frame in frames[30:]:
        frame[:32] = frames[29][:32]
    assert keyframes(clip(frames)) == pytest.approx([0, 3], abs=0.21)


def test_entropy_counts_the_bits_of_the_speeds():
    assert entropy(np.float32([0.2] * 4)) == 0
    assert entropy(np.float32([0, 0.05, 0.2, 0.8])) == pytest.approx(2)


def test_the_longest_clip_keeps_a_limited_number_of_keyframes_from_start_to_end():
    ticks = np.arange(9000)
    cuts, zeros = (ticks % 7 == 0).astype(float), np.zeros(9000)
    keys = selection.choose(Course(ticks / 10, zeros + 0.2, zeros[:, None], zeros, zeros, cuts, cuts))
    assert len(keys) == selection.MOST
    assert keys[0] == 0
    assert 0 < np.diff(keys).min() <= np.diff([*keys, 900]).max() < 6


@pytest.mark.parametrize("frames", [flat(0), flat(0, 20), flat((200, 0, 0), 3, (2, 400)), "noisy"])
def test_a_still_clip_has_one_keyframe_and_no_points(clip, frames):
    if frames == "noisy":
        frames = (scene(0) + np.random.default_rng(0).normal(0, 2, (60, 64, 96, 3))).clip(0, 255)
    file = clip(frames)
    assert list(keyframes(file)) == [0]
    assert motion_points(file).shape == (0, MOTION_WIDTH)


def test_cuts_between_stills_are_not_motion(clip):
    a, b, c = map(scene, range(3))
    assert not len(motion_points(clip([a] * 8 + [b] * 8 + [c] * 8)))
    assert not len(motion_points(clip([a, b, c], [0, 2, 4])))


def test_points_give_the_direction_and_speed_of_a_steady_pan(clip):
    right, left = motion_points(clip(pan(1, 12))), motion_points(clip(pan(-3, 12)))
    assert right.dtype == np.float32
    assert speeds(right)[[RIGHT, LEFT, DOWN, UP]] == pytest.approx([10 / 96, 0, 0, 0], abs=0.01)
    assert speeds(left)[[RIGHT, LEFT, DOWN, UP]] == pytest.approx([0, 30 / 96, 0, 0], abs=0.03)
    assert [right[:, -1].mean(), left[:, -1].mean()] == pytest.approx([1000 / 96, 3000 / 96], rel=0.1)


def test_points_tell_zooming_in_from_zooming_out(clip):
    picture = Image.fromarray(scene(0).astype(np.uint8))
    frames = [np.asarray(picture.resize((96, 64), box=(1.5 * at, at, 96 - 1.5 * at, 64 - at))) for at in range(10)]
    closer, further = speeds(motion_points(clip(frames))), speeds(motion_points(clip(frames[::-1])))
    assert closer[OUT] > 10 * closer[IN]
    assert further[IN] > 10 * further[OUT]


@pytest.mark.parametrize("rate", [5, 24, 60])
def test_speeds_do_not_depend_on_the_frame_rate(clip, rate):
    points = motion_points(clip(pan(10 / rate, rate + 1), list(np.arange(rate + 1) / rate)))
    assert speeds(points)[RIGHT] == pytest.approx(10 / 96, rel=0.1)
    assert len(points) == 6 * harris.EACH_TICK


def test_a_sample_of_the_points_stands_for_the_whole_clip(clip, monkeypatch):
    file = clip(pan(1, 20) + pan(1, 20)[::-1] + [scene(0)] * 40)
    whole = motion_points(file)
    monkeypatch.setattr(harris, "MOST", 100)
    part = motion_points(file)
    assert len(part) == 100 < len(whole)
    assert speeds(part) == pytest.approx(speeds(whole), abs=0.015)
    assert part[:, -1].mean() == pytest.approx(500 / 96, rel=0.15)


@pytest.mark.parametrize("read", [keyframes, motion_points])
def test_memory_does_not_grow_with_length(clip, read, monkeypatch):
    monkeypatch.setattr(harris, "MOST", 50)
    peaks, frames = [], pan(8, 12)
    for file in (clip(frames), clip(frames * 8)):
        tracemalloc.start()
        read(file)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < peaks[0] + 400_000  # the extra frames would take 1.5 MB as bytes


def test_a_still_is_the_frame_on_the_screen_at_its_time_in_any_order(clip):
    times = [at / 10 + 3 * (at > 20) for at in range(30)]
    file = clip([flat(8 * at)[0] for at in range(30)], times)
    shown = [np.mean(Image.open(io.BytesIO(jpeg))) / 8 for jpeg in stills(file, [5.5, 0, 1.2, 1.19, 4, 99, -1])]
    assert shown == pytest.approx([25, 0, 12, 11, 20, 29, 0], abs=0.3)


def test_a_still_can_be_shrunk(clip):
    file = clip([scene(0)])
    sizes = [Image.open(io.BytesIO(next(stills(file, [0], side)))).size for side in (None, 48, 500)]
    assert sizes == [(96, 64), (48, 32), (96, 64)]


@pytest.mark.parametrize("read", [keyframes, motion_points, lambda file: list(stills(file, [0]))])
def test_a_file_that_cannot_be_decoded_raises_oserror(clip, read):
    whole = clip(pan(1, 5)).getvalue()
    header = whole[: whole.index(b"mdat") + 4]
    for content in (b"", b"not a clip", header, header.ljust(len(whole), b"\xff")):
        with pytest.raises(OSError, match="clip"):
            read(io.BytesIO(content))

"""Clips as stimuli: made playable, refused by name, served in parts and watched before they are rated."""

import io
import time
import tracemalloc

import av
import numpy as np
import pytest
from django.urls import reverse

from jobs.errors import Refusal
from surveys import media
from surveys.models import Response, Study
from surveys.reading import limits
from surveys.reading.clips import transcode
from surveys.services import stimuli
from tests.participant import Visitor
from tests.samples import flat, write_clip

RED, GREEN, BLUE = (200, 30, 30), (30, 160, 40), (30, 50, 200)


def played(path):
    seconds, _ = transcode(path.name, path, target := path.with_name("played"))
    with av.open(str(target)) as clip:
        frames = [(frame.time, frame.rotation, frame.to_ndarray(format="rgb24")) for frame in clip.decode(video=0)]
    return seconds, *zip(*frames, strict=True)


@pytest.mark.parametrize(("name", "codec"), [("a.mp4", "libx264"), ("a.webm", "libvpx-vp9"), ("a.mov", "mpeg4")])
def test_each_format_becomes_h264_with_its_colours_and_sound_but_no_metadata(tmp_path, name, codec):
    seconds, _, _, frames = played(write_clip(tmp_path / name, flat(RED, 10) + flat(BLUE, 10), codec=codec, sound=True))
    assert seconds == pytest.approx(2, abs=0.11) and len(frames) == 20
    assert np.abs(np.array([frames[0][9, 9], frames[-1][9, 9]], int) - [RED, BLUE]).max() < 6
    assert b"48.8577" not in (tmp_path / "played").read_bytes()
    with av.open(str(tmp_path / "played")) as clip:
        assert [stream.codec.name for stream in clip.streams] == ["h264", "aac"]
        sound = np.hstack([frame.to_ndarray() for frame in clip.decode(audio=0)])
    assert sound.shape[1] / 48_000 == pytest.approx(2, abs=0.1) and sound.std() > 0.1


@pytest.mark.parametrize(("rotation", "mirrored"), [(90, False), (-90, False), (180, False), (0, True)])
def test_rotation_metadata_is_applied_to_the_pixels(tmp_path, rotation, mirrored):
    (pixels,) = flat(RED)
    pixels[:24, :32], pixels[:24, 32:] = GREEN, BLUE
    _, _, rotations, frames = played(write_clip(tmp_path / "a.mov", [pixels] * 3, rotation=rotation, mirrored=mirrored))
    expected = np.rot90(pixels, rotation // 90)[:, :: -1 if mirrored else 1]
    assert (
        not any(rotations) and frames[0].shape == expected.shape and np.abs(frames[0] - expected.astype(int)).mean() < 6
    )


def test_a_variable_frame_rate_keeps_every_frames_time(tmp_path):
    times = [0, 0.04, 0.08, 1.5, 1.55, 3.0, 3.1]
    seconds, kept, _, _ = played(write_clip(tmp_path / "a.webm", flat(RED, 7), times, "libvpx-vp9"))
    assert kept == pytest.approx(times, abs=0.002) and 3.1 < seconds < 3.3


def test_wide_pixels_become_square_and_a_large_picture_smaller(tmp_path):
    assert played(write_clip(tmp_path / "a.mp4", flat(RED, 2), sample_aspect_ratio=2))[3][0].shape == (48, 128, 3)
    assert played(write_clip(tmp_path / "b.mp4", flat(RED, 2, (1082, 1920))))[3][0].shape == (720, 1280, 3)


def test_a_phones_hdr_is_mapped_and_not_merely_relabelled(tmp_path):
    hdr = {"color_trc": 18, "color_primaries": 9, "colorspace": 9}
    plain, mapped = (
        played(write_clip(tmp_path / "a.mov", flat((150, 110, 90), 2), **tags))[3][0][9, 9].astype(float)
        for tags in ({}, hdr)
    )
    assert np.ptp(mapped) / mapped.max() > 1.08 * np.ptp(plain) / plain.max()


def test_memory_does_not_grow_with_length(tmp_path):
    def peak(frames):
        path = write_clip(tmp_path / "a.mp4", flat(RED, frames), sound=True)
        tracemalloc.start()
        transcode("a.mp4", path, tmp_path / "played")
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    peak(10)
    assert peak(400) < 1.5 * peak(100)


def noisy(path):
    return write_clip(
        path,
        np.random.default_rng(0).integers(0, 255, (40, 48, 64, 3)),
        codec="libvpx" if path.suffix == ".webm" else "libx264",
    )


@pytest.mark.parametrize(
    ("name", "spoil"),
    [
        ("half.mp4", lambda data: data[: len(data) // 2]),
        ("half.webm", lambda data: data[: len(data) // 2]),
        ("half.mov", lambda data: data[: len(data) // 2]),
        ("holed.mp4", lambda data: data[:9000] + bytes(9000) + data[18000:]),
        ("empty.mp4", lambda data: b""),
        ("list.mp4", lambda data: b"ffconcat version 1.0\nfile 'good.mp4'\n"),
    ],
)
def test_a_damaged_clip_is_refused_by_name_and_the_rest_go_on(make_study, tmp_path, name, spoil):
    study, path = make_study(images=1), noisy(tmp_path / name)
    path.write_bytes(spoil(path.read_bytes()))
    write_clip(tmp_path / "good.mp4", flat(RED, 3))
    added, problem = stimuli.add_images(study, [tmp_path])
    assert added == "Added 1 clip." and problem.startswith(f"“{name}” is")


def test_one_broken_packet_of_sound_does_not_lose_a_clip(tmp_path):
    path = write_clip(tmp_path / "a.mov", flat(RED, 10), sound=True)
    with av.open(str(path)) as clip:
        first = next(packet for packet in clip.demux(audio=0) if packet.size > 50)
        at, size = first.pos, first.size
    data = path.read_bytes()
    path.write_bytes(data[:at] + bytes(range(100, 100 + 8)) * (size // 8) + data[at + size // 8 * 8 :])
    with av.open(str(path)) as clip, pytest.raises(av.FFmpegError):
        list(clip.decode(audio=0))
    assert len(played(path)[3]) == 10


def test_an_over_long_clip_is_refused_before_it_is_decoded(tmp_path):
    path = write_clip(tmp_path / "film.webm", flat(RED, 2), [0, limits.CLIP_SECONDS + 1], "libvpx")
    with pytest.raises(Refusal, match=r"“film\.webm” lasts longer than 15 minutes"):
        played(path)
    assert not (tmp_path / "played").exists()


def test_without_the_extra_the_message_says_what_to_install(affectmap, make_study, tmp_path, monkeypatch):
    make_study()
    monkeypatch.setattr(media.intake, "find_spec", lambda name: None)
    assert "video extra; add it with: pip install av" in affectmap.refused(
        "add", "Test", write_clip(tmp_path / "a.mp4", flat(RED, 2))
    )


@pytest.fixture
def of_a_clip(make_study, tmp_path):
    study = make_study(images=1, allow_skip=True)
    stimuli.add_images(study, [write_clip(tmp_path / "secret-name.mp4", flat(RED, 20))])
    study.stimuli.filter(seconds=None).delete()
    return study


def test_a_clip_is_served_in_the_parts_that_a_player_asks_for(of_a_clip, signed_in):
    clip = of_a_clip.stimuli.get()
    url, whole = reverse("display", args=[of_a_clip.pk, clip.pk]), media.read("display", clip.digest)
    for asked, status, part in (("", 200, whole), ("bytes=0-1", 206, whole[:2]), ("bytes=100-", 206, whole[100:])):
        reply = signed_in.get(url, headers={"Range": asked})
        assert (reply.status_code, reply.getvalue(), reply["Content-Type"]) == (status, part, "video/mp4")
    assert signed_in.get(url, headers={"Range": "bytes=99999999-"}).status_code == 416


def test_without_javascript_a_clip_cannot_be_rated_sooner_than_it_lasts(of_a_clip):
    visitor = Visitor(of_a_clip).agree()
    assert "<video" in visitor.page.text and "secret" not in visitor.page.text
    assert 'id="watch" role="status" >' in visitor.send(visitor.form()).text and not Response.objects.exists()
    visitor.send(visitor.form() | {"made": int(time.time() * 1000) - 2500})
    assert 500 <= Response.objects.get().milliseconds < 2500


def test_a_clip_comes_back_from_an_export(affectmap, of_a_clip, tmp_path):
    of_a_clip.stimuli.update(name="no extension")
    affectmap("export", "Test", tmp_path / "out.zip")
    affectmap("import", "Copy", tmp_path / "out.zip")
    ours, theirs = (
        Study.objects.get(name=name).stimuli.values("name", *media.FILE_FIELDS).get() for name in ("Test", "Copy")
    )
    assert ours == theirs and av.open(io.BytesIO(media.read("display", ours["digest"]))).streams.video

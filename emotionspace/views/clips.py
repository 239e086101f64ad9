"""A clip's keyframes."""

from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404

from emotionspace.selectors.keyframes import keyframe_times
from surveys import media
from surveys.access import Request, member
from surveys.models import Study
from surveys.selectors.studies import ratable

SIDE = 360


@member(public=True, has_values=False)
def keyframe(request: Request, study: Study, stimulus_id: int, number: int) -> HttpResponse:
    clip = get_object_or_404(ratable(study), pk=stimulus_id)
    if (times := keyframe_times(clip.digest)) is None or number >= len(times):
        raise Http404
    media.require_video(f"“{clip.name}” is a clip")
    from emotionspace.vision.video import stills

    with media.opened("display", clip.digest) as file:
        (still,) = stills(file, times[[number]], side=SIDE)
    return HttpResponse(still, content_type="image/jpeg", headers={"Cache-Control": "private, max-age=86400"})

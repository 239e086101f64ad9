// A participant's clip: whole before it starts, and with no way to skip ahead.

export function clipFrom(content) {
  const clip = Object.assign(document.createElement("video"), { playsInline: true, disablePictureInPicture: true });
  clip.src = URL.createObjectURL(content);
  clip.oncontextmenu = () => false;
  return new Promise((resolve, reject) => {
    Object.assign(clip, { onloadedmetadata: () => resolve(clip), onerror: reject });
    clip.load();
  });
}

// Resolves once the clip has played to its end. It waits while the page is out of sight.
export function watch(clip, stage) {
  const button = document.createElement("button");
  const offer = (word) => Object.assign(button, { hidden: false, textContent: stage.dataset[word] });
  clip.setAttribute("aria-label", stage.dataset.alt);
  stage.replaceChildren(clip, Object.assign(button, { hidden: true, onclick: () => clip.play() }));
  clip.onplay = () => (button.hidden = true);
  clip.onpause = () => offer(clip.ended ? "replay" : "play");
  document.onvisibilitychange = () => document.hidden && clip.pause();
  // A browser may want a tap before it plays sound.
  if (document.hidden) offer("play");
  else clip.play().catch(() => offer("play"));
  return new Promise((resolve) => (clip.onended = resolve));
}

"""The ten rules of Ivanovska and Giese, and the checker that replays a proof."""

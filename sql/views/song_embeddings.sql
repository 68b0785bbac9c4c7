select
    song_id,
    track_id,
    basis,
    vector,
    audio_vector
from song_vectors
where basis is not null or list_max(audio_vector) > 0 or list_min(audio_vector) < 0

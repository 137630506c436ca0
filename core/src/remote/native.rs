//! A fixed native filter in Redis. `filter.rs` describes its calls.

use alloc::{sync::Arc, vec, vec::Vec};
use core::{ops::Deref, time::Duration};

use spin::Mutex;

use super::bitmaps::{self, Bits};
use super::error::{Fault, text};
use super::header::Header;
use super::join::{SHARDS_AT_ONCE, join};
use super::keys::{self, Call};
use super::operation::{Io, Operation};
use super::options::expiry;
use super::replace::{Contents, Replacement};
use super::scripts::command;
use super::shard::{MAX_ATTEMPTS, Place, Shard};
use super::{Environment, Options, RedisError, RedisResult};
use crate::{BloomFilter, Error, Params, Shape, Stats};

#[derive(Clone)]
pub(super) struct Native {
    shards: Arc<[Shard]>,
    environment: Environment,
}

impl Native {
    pub async fn open(io: &Io, name: &[u8], environment: Environment) -> RedisResult<Self> {
        let (place, found) = Place::inspect(io, name, 0).await?;
        let header = found.ok_or_else(|| place.missing())?;
        Self::open_rest(io, Shard::new(place, header), environment).await
    }

    pub fn create(
        name: &[u8],
        params: Params,
        options: Options,
        from_source: bool,
        environment: Environment,
    ) -> Operation<'static, Self> {
        let name = name.to_vec();
        let contents = if from_source { Contents::Source } else { Contents::Empty };
        Operation::new(|io| async move {
            let replacement =
                Replacement::new((&io, &name, environment), None, params, options, contents)?;
            let (mut pause, mut surprises) = (Duration::from_millis(5), 0);
            loop {
                let (place, found) = Place::inspect(&io, &name, 0).await?;
                if let Some(header) = found {
                    return Self::open_rest(&io, Shard::new(place, header), environment).await;
                }
                match replacement.run((place, None)).await {
                    Ok(Some(shards)) => return Ok(Self { shards: shards.into(), environment }),
                    Ok(None) if surprises < MAX_ATTEMPTS => surprises += 1,
                    Ok(None) => return Err(RedisError::Unsettled { key: text(&name) }),
                    // This ends with the other caller's work, or with its lease.
                    Err(RedisError::Busy { .. }) => io.wait(pause).await,
                    Err(error) => return Err(error),
                }
                pause = (pause * 2).min(Duration::from_millis(250));
            }
        })
    }

    pub fn publish<'a, Access: Sync>(
        name: &[u8],
        filter: impl Deref<Target = BloomFilter<Access>> + Send + Sync + 'a,
        options: Options,
        environment: Environment,
    ) -> Operation<'a, Self> {
        let name = name.to_vec();
        Operation::new(|io| async move {
            let plan = |old: Option<&Header>| {
                let shape = filter.params().shape();
                let kept = old.map_or(shape, |old| Shape {
                    blocks: shape.blocks,
                    rounds: shape.rounds,
                    ..old.shape()
                });
                Error::unless_same_shape(kept, shape)?;
                Ok(*filter.params())
            };
            replace(
                (&io, &name, environment),
                plan,
                options,
                Contents::Filter(filter.body.single()?),
            )
            .await
        })
    }

    pub fn rebuild(
        &self,
        capacity: Option<u64>,
        error_rate: Option<f64>,
        options: Options,
    ) -> Operation<'static, ()> {
        self.operation(move |this, io| async move {
            let plan = |old: Option<&Header>| {
                let old =
                    this.first().follow(*old.ok_or_else(|| this.first().place.missing())?)?.params;
                if capacity.is_none() && error_rate.is_none() {
                    return Ok(old);
                }
                let (capacity, rate) =
                    (capacity.unwrap_or(old.capacity()), error_rate.unwrap_or(old.error_rate()));
                Ok(Params::plan(capacity, rate, Some(old.shape().shards))?
                    .with_seed(old.shape().seed))
            };
            let new =
                replace((&io, this.name(), this.environment), plan, options, Contents::Source)
                    .await?;
            this.shards.iter().zip(&*new.shards).try_for_each(|(old, new)| {
                old.follow(new.header()).map(|new| old.witness.begin_again(&new))
            })
        })
    }

    pub fn name(&self) -> &[u8] {
        &self.first().place.key
    }

    pub fn params(&self) -> Params {
        self.first().header().params
    }

    pub fn merge<'a, Access: Sync>(
        &self,
        filter: impl Deref<Target = BloomFilter<Access>> + Send + Sync + 'a,
    ) -> Operation<'a, ()> {
        self.operation(|this, io| async move {
            let (io, table, environment) = (&io, filter.body.single()?, this.environment);
            let merge = |shard| async move {
                Shard::refresh(shard, io).await?;
                shard.adopt(io, environment).await?;
                keys::check_witness(io, shard).await?;
                shard.attempt(io, |header| merge_shard(io, &shard.place, header, table)).await
            };
            this.on_shards(merge).await.map(drop)
        })
    }

    pub fn snapshot(&self) -> Operation<'static, BloomFilter> {
        self.operation(|this, io| async move {
            let (this, io) = (&this, &io);
            this.when_settled(io, |params| async move {
                let mut filter = BloomFilter::with_params(params)?;
                let shard_len = (params.bitmap_len() / u64::from(params.shape().shards)) as usize;
                let outs = &Mutex::new(
                    filter
                        .body
                        .single_mut()?
                        .bytes_mut()
                        .chunks_mut(shard_len)
                        .map(Some)
                        .collect::<Vec<_>>(),
                );
                let download =
                    |shard: &Shard| (shard.header(), outs.lock()[shard.header().index].take());
                this.on_shards(|shard| async move {
                    match download(shard) {
                        (header, Some(out)) if header.params == params => {
                            bitmaps::download(io, &shard.place, &header, out).await
                        }
                        _ => Err(Fault::Stale),
                    }
                })
                .await?;
                this.on_shards(|shard| keys::check_witness(io, shard)).await?;
                Ok(filter)
            })
            .await
        })
    }

    pub fn stats(&self) -> Operation<'static, Stats> {
        self.operation(|this, io| async move {
            let (this, io) = (&this, &io);
            this.when_settled(io, |params| async move {
                let count = |shard| async move {
                    let header = Shard::header(shard);
                    if header.params != params {
                        return Err(Fault::Stale);
                    }
                    bitmaps::count_ones(io, &shard.place, &header).await
                };
                let stats =
                    Stats::from_ones(&params, this.on_shards(count).await?.into_iter().sum(), 1.0);
                let current_error_rate = if stats.fill_ratio < 1.0 {
                    params.error_rate_at(stats.estimated_count)
                } else {
                    1.0
                };
                Ok(Stats { current_error_rate, ..stats })
            })
            .await
        })
    }

    pub fn ttl(&self) -> Operation<'static, Option<Duration>> {
        self.operation(|this, io| async move {
            let ttl = this.first().command(&io, &[b"PTTL"]).await?;
            Ok(u64::try_from(ttl).ok().map(Duration::from_millis))
        })
    }

    pub fn expire(&self, ttl: Option<Duration>) -> Operation<'static, ()> {
        self.operation(move |this, io| async move {
            let words = expiry(ttl)?;
            let words: &[&[u8]] = &words.iter().map(Vec::as_slice).collect::<Vec<_>>();
            this.on_shards(|shard| shard.command(&io, words)).await.map(drop)
        })
    }

    pub fn delete(&self) -> Operation<'static, ()> {
        self.operation(|this, io| async move {
            this.on_shards(|shard| shard.delete(&io)).await.map(drop)
        })
    }

    fn first(&self) -> &Shard {
        &self.shards[0]
    }

    fn operation<'a, T: 'a, F>(&self, conversation: impl FnOnce(Self, Io) -> F) -> Operation<'a, T>
    where
        F: Future<Output = RedisResult<T>> + Send + 'a,
    {
        Operation::new(|io| conversation(self.clone(), io))
    }

    async fn on_shards<'s, T, E, F>(&'s self, each: impl Fn(&'s Shard) -> F) -> Result<Vec<T>, E>
    where
        F: Future<Output = Result<T, E>>,
    {
        join(self.shards.len(), SHARDS_AT_ONCE, |index| each(&self.shards[index])).await
    }

    pub fn on_keys(&self, call: Call, hashes: Vec<u64>) -> Operation<'static, Vec<bool>> {
        self.operation(move |this, io| async move {
            let (this, io) = (&this, &io);
            let run = |index: usize, hashes| async move {
                let shard = &this.shards[index];
                if call != Call::Contains {
                    shard.adopt(io, this.environment).await?;
                }
                keys::run(io, shard, call, hashes).await
            };
            if this.shards.len() == 1 && !hashes.is_empty() {
                return run(0, &hashes).await;
            }
            let shares = keys::divide(&hashes, this.shards.len());
            let replies =
                join(shares.len(), SHARDS_AT_ONCE, |at| run(shares[at].0, &shares[at].1.hashes))
                    .await?;
            let mut answers = vec![false; hashes.len()];
            for ((_, share), replies) in shares.iter().zip(replies) {
                share.places.iter().zip(replies).for_each(|(&place, reply)| answers[place] = reply);
            }
            Ok(answers)
        })
    }

    /// Runs `call`, which needs all shards to have the same parameters, again if they change.
    async fn when_settled<T, F>(&self, io: &Io, call: impl Fn(Params) -> F) -> RedisResult<T>
    where
        F: Future<Output = Result<T, Fault>>,
    {
        for attempt in 0..MAX_ATTEMPTS as u64 {
            match call(self.params()).await {
                Ok(value) => return Ok(value),
                Err(Fault::Error(error)) => return Err(error),
                // Shards are swapped one after another, which takes a moment.
                Err(_) if attempt > 0 => io.wait(Duration::from_millis(10 * attempt)).await,
                Err(_) => {}
            }
            self.on_shards(|shard| shard.refresh(io)).await?;
        }
        Err(RedisError::Unsettled { key: text(self.name()) })
    }

    async fn open_rest(io: &Io, first: Shard, environment: Environment) -> RedisResult<Self> {
        let (name, header) = (&first.place.key, &first.header());
        let open = |offset: usize| async move {
            let (place, found) = Place::inspect(io, name, offset + 1).await?;
            let found = found.ok_or_else(|| place.missing())?;
            if !header.goes_on_as(&found) {
                return Err(RedisError::Replaced { key: text(&place.key) });
            }
            Ok(Shard::new(place, found))
        };
        let others = join(header.shape().shards as usize - 1, SHARDS_AT_ONCE, open).await?;
        Ok(Self { shards: [first].into_iter().chain(others).collect(), environment })
    }
}

/// Replaces the filter that `name` has, if any, with one whose parameters `plan` gives.
async fn replace(
    (io, name, environment): (&Io, &[u8], Environment),
    plan: impl Fn(Option<&Header>) -> RedisResult<Params>,
    options: Options,
    contents: Contents<'_>,
) -> RedisResult<Native> {
    for _ in 0..MAX_ATTEMPTS {
        let (place, found) = Place::inspect(io, name, 0).await?;
        let params = plan(found.as_ref())?;
        if let Some(file) = found.filter(|found| found.lineage == 0) {
            Shard::new(place, file).adopt(io, environment).await?;
            continue;
        }
        let replacement =
            Replacement::new((io, name, environment), found.as_ref(), params, options, contents)?;
        if let Some(shards) = replacement.run((place, found)).await? {
            return Ok(Native { shards: shards.into(), environment });
        }
    }
    Err(RedisError::Unsettled { key: text(name) })
}

async fn merge_shard(
    io: &Io,
    place: &Place,
    header: Header,
    table: &crate::table::Table,
) -> Result<(), Fault> {
    header.params.require_same_placement(table.params())?;
    if header.next.is_some_and(|next| next != header.shape()) {
        // The bits cannot go to a staging key of another size, so the merge is refused.
        // Believing that there is no staging key is how to ask whether there is one.
        return Err(match command(io, &place.staging_key(), b"", &[b"EXISTS"]).await {
            Ok(_) => Fault::Lapsed,
            Err(Fault::Stale) => RedisError::Busy { key: text(&place.key) }.into(),
            Err(fault) => fault,
        });
    }
    bitmaps::upload(io, place, &header, Bits::of_shard(table, header.index)).await
}

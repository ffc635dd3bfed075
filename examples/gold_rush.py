"""A Malmo project as students write them: step on the gold, and stay off the lava. It knows nothing of SimCraft.

simcraft run examples/gold_rush.py --steps 30000
"""

import argparse
import json
import random
import time

import gymnasium as gym
import MalmoPython
import numpy as np
from stable_baselines3 import PPO

SIZE, SIGHT, MOVES = 5, 2, 30
ACTIONS = ["movenorth 1", "movesouth 1", "movewest 1", "moveeast 1"]


def mission_xml():
    floor = ""
    for x in range(-SIZE, SIZE + 1):
        for z in range(-SIZE, SIZE + 1):
            (block,) = random.choices(["stone", "gold_block", "lava"], [0.65, 0.25, 0.1])
            if (x or z) and block != "stone":
                floor += f'<DrawBlock x="{x}" y="3" z="{z}" type="{block}"/>'
    return f"""<Mission xmlns="http://ProjectMalmo.microsoft.com">
      <About><Summary>Gold rush</Summary></About>
      <ServerSection>
        <ServerInitialConditions><Weather>clear</Weather></ServerInitialConditions>
        <ServerHandlers>
          <FlatWorldGenerator generatorString="3;7,3*1;1;"/>
          <DrawingDecorator>
            <DrawCuboid x1="{-SIZE}" y1="3" z1="{-SIZE}" x2="{SIZE}" y2="3" z2="{SIZE}" type="stone"/>
            {floor}
          </DrawingDecorator>
          <ServerQuitWhenAnyAgentFinishes/>
        </ServerHandlers>
      </ServerSection>
      <AgentSection mode="Survival">
        <Name>Prospector</Name>
        <AgentStart><Placement x="0.5" y="4" z="0.5" pitch="45"/></AgentStart>
        <AgentHandlers>
          <DiscreteMovementCommands autoFall="true"/>
          <ChatCommands/>
          <MissionQuitCommands/>
          <ObservationFromFullStats/>
          <ObservationFromGrid>
            <Grid name="floor"><min x="{-SIGHT}" y="-1" z="{-SIGHT}"/><max x="{SIGHT}" y="-1" z="{SIGHT}"/></Grid>
          </ObservationFromGrid>
          <VideoProducer><Width>800</Width><Height>500</Height></VideoProducer>
          <RewardForTouchingBlockType>
            <Block type="gold_block" reward="1"/>
            <Block type="lava" reward="-5" behaviour="onceOnly"/>
          </RewardForTouchingBlockType>
          <AgentQuitFromTouchingBlockType><Block type="lava"/></AgentQuitFromTouchingBlockType>
        </AgentHandlers>
      </AgentSection>
    </Mission>"""


class GoldRush(gym.Env):
    action_space = gym.spaces.Discrete(len(ACTIONS))
    observation_space = gym.spaces.Box(0, 1, (2 * (2 * SIGHT + 1) ** 2,), np.float32)

    def __init__(self):
        self.host = MalmoPython.AgentHost()
        self.pool = MalmoPython.ClientPool()
        self.pool.add(MalmoPython.ClientInfo("127.0.0.1", 10000))
        self.returns = []

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        if self.host.getWorldState().is_mission_running:
            self.host.sendCommand("quit")
        mission = MalmoPython.MissionSpec(mission_xml(), True)
        for attempt in range(3):
            try:
                self.host.startMission(mission, self.pool, MalmoPython.MissionRecordSpec(), 0, "gold")
                break
            except RuntimeError:
                if attempt == 2:
                    raise
                time.sleep(2)
        while not self.host.getWorldState().has_mission_begun:
            time.sleep(0.1)
        self.host.sendCommand("chat /kill @e[type=!player]")
        self.host.sendCommand("chat /effect @p resistance 600 4")
        time.sleep(0.5)
        self.moves, self.mined = 0, set()
        self.returns.append(0.0)
        return self.observe(self.host.getWorldState()), {}

    def step(self, action):
        self.host.sendCommand(ACTIONS[action])
        time.sleep(0.3)
        state = self.host.getWorldState()
        reward = sum(each.getValue() for each in state.rewards)
        self.moves += 1
        self.returns[-1] += reward
        return self.observe(state), reward, not state.is_mission_running, self.moves == MOVES, {}

    def observe(self, state):
        """Where there is lava, and where there is gold that has not paid yet."""
        if not state.is_mission_running:
            return np.zeros(self.observation_space.shape, np.float32)
        seen = json.loads(state.observations[-1].text)
        x, z = seen["XPos"], seen["ZPos"]
        self.mined.add((x, z))
        cells = [(x + dx, z + dz) for dz in range(-SIGHT, SIGHT + 1) for dx in range(-SIGHT, SIGHT + 1)]
        gold = [
            name == "gold_block" and cell not in self.mined for name, cell in zip(seen["floor"], cells, strict=True)
        ]
        return np.array(gold + ["lava" in name for name in seen["floor"]], np.float32)


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--steps", type=int, default=30_000)
    env = GoldRush()
    PPO("MlpPolicy", env, n_steps=512, learning_rate=1e-3, gamma=0.9, seed=0).learn(parser.parse_args().steps)
    tenth = max(len(env.returns) // 10, 1)
    first, last = np.mean(env.returns[:tenth]), np.mean(env.returns[-tenth - 1 : -1])
    print(f"{len(env.returns)} missions. Mean return: {first:.1f} in the first tenth, {last:.1f} in the last.")
